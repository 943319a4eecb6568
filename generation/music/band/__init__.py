"""The band: its instruments, and what each of its parts plays."""
