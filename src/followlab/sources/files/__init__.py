"""What becomes of each file under `raw=`."""
