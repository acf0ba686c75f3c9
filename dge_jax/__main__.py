"""`python -m dge_jax` is the `dge` command."""

from dge_jax.cli import main

raise SystemExit(main())
