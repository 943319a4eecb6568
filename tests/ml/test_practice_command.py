import subprocess

from benchmarks.live_site import CHORDSITE


def practise(text, *options):
    return subprocess.run([*CHORDSITE, "practice", *options], input=text, capture_output=True, encoding="utf-8")


def test_symbols_numerals_numbers_and_undo_build_one_progression():
    done = practise("Cmaj7 Am7\nii7 V7\n1\nE7\nundo\nquit\nF\n", "--key", "C major", "--force-color")
    heading, first = done.stdout.split("\n\n")[-1].splitlines()[:2]
    assert (done.returncode, heading) == (0, "Cmaj7 Am7 Dm7 G7 Cmaj7  (C major, fixed)")
    assert first.startswith("  1  \x1b[3")


def test_a_bad_line_is_named_and_the_rest_are_played():
    done = practise("C\nQ7\nG\n")
    assert done.returncode and "Q7" in done.stderr and "\nC G  (" in done.stdout and "\x1b" not in done.stdout
