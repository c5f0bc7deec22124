"""Following an automated vehicle, compared with following a person."""
