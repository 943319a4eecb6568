"""Writers of MIDI, WAV, MusicXML and text charts."""
