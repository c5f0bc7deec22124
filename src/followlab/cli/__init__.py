"""The `followlab` command (`main`), and the `kedro run` that Kedro looks for here (`cli`, `run`)."""

import lazy_loader

# Lazily, since importing Kedro's commands configures logging.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"group": ["main"], "kedro_run": ["cli", "run"]}
)
