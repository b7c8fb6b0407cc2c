"""The experiments behind docs/study.md, and grids of your own: `python -m kstep.study --help`."""
