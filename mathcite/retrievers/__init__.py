"""The library: a catalogue, the two indexes derived from it, and search over both."""
