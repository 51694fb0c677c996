"""The HTTP service and the playground page: requests and presentation only."""
