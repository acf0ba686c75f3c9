"""`python -m pid` is the `pid` command."""

from pid.cli import main

raise SystemExit(main())
