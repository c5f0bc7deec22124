"""SUMO's vehicle classes: the kind of each, and the length and width that it gives a type."""

_PASSENGER_CARS = "passenger private taxi hov evehicle vip authority army custom1 custom2 ignoring"
CLASSES = {
    **dict.fromkeys(_PASSENGER_CARS.split(), ("car", 5.0, 1.8)),
    "emergency": ("car", 6.5, 2.16),
    "delivery": ("truck", 6.5, 2.16),
    "truck": ("truck", 7.1, 2.4),
    "trailer": ("truck", 16.5, 2.55),
    "bus": ("bus", 12.0, 2.5),
    "coach": ("bus", 14.0, 2.6),
    "motorcycle": ("motorcycle", 2.2, 0.9),
    "moped": ("motorcycle", 2.1, 0.78),
    "bicycle": ("bicycle", 1.6, 0.65),
    "scooter": ("bicycle", 1.2, 0.5),
    "pedestrian": ("pedestrian", 0.215, 0.478),
    "wheelchair": ("pedestrian", 1.2, 0.72),
    "tram": ("other", 22.0, 2.4),
    "rail_urban": ("other", 109.5, 3.0),
    "subway": ("other", 109.5, 3.0),
    "rail": ("other", 135.0, 2.84),
    "rail_electric": ("other", 200.0, 2.95),
    "rail_fast": ("other", 200.0, 2.95),
    "cable_car": ("other", 5.0, 1.8),
    "ship": ("other", 17.0, 4.0),
    "container": ("other", 6.096, 2.438),
    "aircraft": ("other", 72.7, 79.8),
    "drone": ("other", 0.5, 0.5),
}
_DEPRECATED = {
    "public_emergency": "emergency",
    "public_authority": "authority",
    "public_army": "army",
    "public_transport": "bus",
    "transport": "truck",
    "lightrail": "tram",
    "cityrail": "rail_urban",
    "rail_slow": "rail",
}
CLASSES |= {old: CLASSES[new] for old, new in _DEPRECATED.items()}

# The class of each type that needs no definition.
BUILT_IN_TYPES = {
    "DEFAULT_VEHTYPE": "passenger",
    "DEFAULT_TAXITYPE": "taxi",
    "DEFAULT_BIKETYPE": "bicycle",
    "DEFAULT_PEDTYPE": "pedestrian",
    "DEFAULT_RAILTYPE": "rail",
    "DEFAULT_CONTAINERTYPE": "container",
}
