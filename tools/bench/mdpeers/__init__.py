"""The parts of md_peers.py. docs/benchmark-md.md describes the method."""
