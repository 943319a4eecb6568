"""`python -m benchmarks [NAME]`. A benchmark is a module here with `run(args)`, which returns its figures."""

import argparse
import importlib
import json
import pkgutil
import subprocess
import sys
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def names() -> list[str]:
    """Found by reading rather than importing, so that one benchmark's imports do not weigh on another's figures."""
    modules = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if not module.ispkg]
    return [name for name in modules if "\ndef run(" in (FOLDER / f"{name}.py").read_text()]


def show(figures: dict[str, Any], indent: str = "") -> None:
    width = max((len(str(name)) for name in figures), default=0)
    for name, value in figures.items():
        if isinstance(value, dict) and any(isinstance(inner, dict) for inner in value.values()):
            print(f"{indent}{name}")
            show(value, indent + "  ")
        else:
            print(f"{indent}{name!s:{width}}  {plain(value)}")


def plain(value: Any) -> str:
    if isinstance(value, dict):
        return "  ".join(f"{name}={plain(inner)}" for name, inner in value.items())
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)


def run_all(args: argparse.Namespace) -> None:
    """Each in a process of its own, so that peak memory and warm caches are its own."""
    results, failed = {}, []
    for name in names():
        command = [sys.executable, "-m", "benchmarks", name, "--json", *([f"--data={args.data}"] if args.data else [])]
        finished = subprocess.run(command, stdout=subprocess.PIPE)
        if finished.returncode:
            failed.append(name)
            continue
        results[name] = json.loads(finished.stdout)
        if not args.json:
            print(name)
            show(results[name], "  ")
    if args.json:
        print(json.dumps(results))
    if failed:
        sys.exit(f"These benchmarks did not finish: {', '.join(failed)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", add_help=False, allow_abbrev=False)
    parser.add_argument("name", nargs="?", choices=names(), help="the benchmark to run; all of them by default")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--data", type=Path, help="a folder that holds the public data, in corpora/ and midi/")
    name = parser.parse_known_args()[0].name
    parser.add_argument("-h", "--help", action="help")
    if name is None:
        run_all(parser.parse_args())
        return
    benchmark = importlib.import_module(f"benchmarks.{name}")
    if hasattr(benchmark, "add_arguments"):
        benchmark.add_arguments(parser)
    args = parser.parse_args()
    figures = benchmark.run(args)
    if args.json:
        print(json.dumps(figures))
    else:
        show(figures)


if __name__ == "__main__":
    main()
