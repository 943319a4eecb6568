"""
Everything that a member owns, as one zip file that any Chordsite can import.

`archive.json` holds the format version and the profile. Each row is `KIND/ID.json`, and its file, if it has one,
lies in the folder `KIND/ID/`. Ids only tie the rows of one archive together.
"""
