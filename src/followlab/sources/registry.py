"""Every format, and the import path of its reader. A new format is one file and one line here."""

READERS = {
    "demo": "followlab.sources.demo:READER",
    "waymo_events": "followlab.sources.waymo.events:READER",
    "ngsim_events": "followlab.sources.ngsim_events:READER",
    "waymo_motion": "followlab.sources.waymo.motion:READER",
    "waymo_perception": "followlab.sources.waymo.perception:READER",
    "ngsim": "followlab.sources.ngsim:READER",
    "tgsim": "followlab.sources.tgsim:READER",
    "openacc": "followlab.sources.openacc:READER",
    "highd": "followlab.sources.highd:READER",
    "sumo": "followlab.sources.sumo.reader:READER",
    "table": "followlab.sources.tabular.reader:READER",
}
