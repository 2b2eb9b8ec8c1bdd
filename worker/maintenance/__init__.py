"""Changes to every document of an index that need no worker: `kp-enrich upgrade` and `kp-enrich remove`."""
