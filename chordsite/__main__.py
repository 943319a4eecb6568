from chordsite.cli import main

main()
