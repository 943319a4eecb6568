#!/usr/bin/env python
from chordsite.cli import main

if __name__ == "__main__":
    main()
