"""Rebuild the base model from a data folder."""

import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from tqdm import tqdm

from generation.corpus import load_corpus
from generation.management.arguments import positive
from generation.management.base import ChordsiteCommand


class Command(ChordsiteCommand):
    help = "Train the chord model on a folder of corpora. An interrupted run resumes from its checkpoint."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=Path, help="the folder of corpora")
        parser.add_argument("--out", type=Path, default=Path("base.safetensors"), help="the weights file to write")
        parser.add_argument("--all", action="store_true", help="train on the held-out and reserved tunes too")
        parser.add_argument("--from", dest="start", type=Path, help="start from these weights, in their shape")
        parser.add_argument("--teacher", type=Path, action="append", default=[], help="distil these weights too")
        parser.add_argument("--layers", type=positive, default=4)
        parser.add_argument("--width", type=positive, default=128)
        parser.add_argument("--heads", type=positive, default=4)
        parser.add_argument("--dropout", type=float, default=0.15)
        parser.add_argument("--steps", type=positive, default=4000)
        parser.add_argument("--batch", type=positive, default=2048, help="chords in a batch")
        parser.add_argument("--learning-rate", type=float, default=5e-3)
        parser.add_argument("--weight-decay", type=float, default=0.4)
        parser.add_argument("--checkpoint-every", type=positive, default=500, metavar="STEPS")
        parser.add_argument("--seed", type=int, default=0)

    def handle(self, *args: Any, **options: Any) -> None:
        from generation.ml.config import ModelConfig
        from generation.ml.training.scoring import predict, scored_pieces, subsets, summarise
        from generation.ml.training.trainer import Schedule, Trainer, untrained_model
        from generation.ml.weights import load_model, save_model

        if options["width"] % options["heads"]:
            raise CommandError("--width must be a multiple of --heads.")
        corpus = load_corpus(options["data"])
        tunes = [tune for tune in corpus if options["all"] or tune.split == "train"]
        if not any(tune.progression.chords for tune in tunes):
            raise CommandError(f"{options['data']} holds no tunes to train on.")
        held_out = scored_pieces([tune for tune in corpus if not options["all"] and tune.split == "validation"])

        config = ModelConfig(*(options[name] for name in ("layers", "width", "heads", "dropout")))
        model = load_model(options["start"]) if options["start"] else untrained_model(config, options["seed"])
        model.config = replace(model.config, dropout=options["dropout"])
        teachers = [load_model(path) for path in options["teacher"]]
        trained_on = "all" if options["all"] or any(m.trained_on == "all" for m in (model, *teachers)) else "train"
        schedule = Schedule(*(options[name] for name in ("steps", "batch", "learning_rate", "weight_decay", "seed")))
        trainer = Trainer(model, schedule, teachers)
        checkpoint = options["out"].with_suffix(".checkpoint")
        if checkpoint.exists():
            trainer.resume(checkpoint, trained_on)
            self.stdout.write(f"Resuming from step {trainer.step}.")
        size = sum(weight.size for weight in model.weights.values())
        self.stdout.write(
            f"Training {size:,} parameters on {len(tunes):,} pieces ({trainer.weights['tokens'].device})."
        )

        with tqdm(total=schedule.steps, initial=trainer.step, unit="step", mininterval=1, file=sys.stderr) as progress:
            for loss in trainer.run(tunes):
                progress.set_postfix(loss=f"{loss:.2f}", refresh=False)
                progress.update()
                if trainer.step % options["checkpoint_every"] and trainer.step < schedule.steps:
                    continue
                save_model(trainer.averaged(), options["out"], trained_on)
                trainer.save(checkpoint, trained_on)
                if held_out:
                    predictions = predict(trainer.averaged(), held_out)
                    overall, new, openings = (
                        summarise(predictions, part) for part in list(subsets(held_out).values())[:3]
                    )
                    progress.write(
                        f"step {trainer.step}, validation: loss {overall['loss']:.3f}, top-1 {overall['hits@1']:.1f}, "
                        f"top-3 {overall['hits@3']:.1f}, new {new['hits@1']:.1f}, openings {openings['hits@1']:.1f}",
                        self.stdout,
                    )
        checkpoint.unlink()
        self.stdout.write(f"Wrote {options['out']}.")
