"""Runs a Ray cluster of two nodes that talk on loopback alone. Prints its address, and ends when its input does."""

import os
import sys

# Ray reads these when it is imported, in a driver too.
ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Single-machine mode, on Linux too. Otherwise Ray finds its address by a route to a public one, and binds to all.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "disabled",
}


def main(folder: str) -> None:
    os.environ.update(ENVIRONMENT, RAY_TMPDIR=folder)
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # With the dashboard and usage statistics both off, its process would still ask the clouds' metadata servers where
    # it is. Tasks do not need it. Reading the name first makes a Ray that has renamed it fail here.
    assert callable(Node.start_api_server)
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]

    cluster = Cluster(enable_token_auth=False)
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False, "resources": {"TPU": 0}}
    try:
        cluster.add_node(**node, no_monitor=True)
        cluster.add_node(**node)
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main(sys.argv[1])
