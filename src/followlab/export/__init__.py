"""A driver as ONNX or for SUMO."""
