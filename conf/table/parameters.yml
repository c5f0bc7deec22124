# Describe your own table here; docs/data.md lists every key.
# The columns below are an example: a row per leader-follower pair and instant.
source:
  format: table
  # title: Our recordings  # results carry these three
  # credit:
  # licence:
  table:
    layout: pairs
    length_unit:  # m or ft; only you know which
    spacing: net
    columns:
      scene: period
      follower: follower_id
      leader: leader_id
      time: t
      spacing: spacing
      speed: v_follower
      leader_speed: v_leader
      leader_length: leader_length
