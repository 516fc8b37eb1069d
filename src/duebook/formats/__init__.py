"""The file formats that duebook reads and writes. `registry` finds the module for each."""
