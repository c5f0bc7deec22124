# Describe your own table here; docs/data.md lists every key.
# This example reads reconstructed NGSIM I-80 pairs: a row per pair and 0.1 s, in feet.
source:
  format: table
  title: NGSIM I-80 pairs
  credit: NGSIM, US DOT Federal Highway Administration; pairs from TeRyZh/Segment-based-Calibration-of-Car-Following-Dynamics
  licence: CC BY-SA
  table:
    layout: pairs
    length_unit: ft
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
