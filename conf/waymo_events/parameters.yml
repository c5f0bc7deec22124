source:
  format: waymo_events
  title: Waymo events of Wen et al.
  credit: Waymo Open Dataset, Waymo LLC; events extracted and labelled by Wen et al.
  licence: Waymo Dataset License Agreement for Non-Commercial Use
pairs: human_behind_av
