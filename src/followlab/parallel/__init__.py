"""Work spread over cores or a Dask cluster."""
