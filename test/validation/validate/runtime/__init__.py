"""Runs the checker on the runtime library, as it is and with mistakes put in."""
