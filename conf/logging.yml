# A run prints its own progress and results. With no handler here, only warnings reach standard error.
version: 1
disable_existing_loggers: false

loggers:
  followlab:
    level: WARNING
  kedro:
    level: WARNING
  kedro.pipeline.node:
    level: CRITICAL  # it would repeat the message of every error
