"""The messages of the kstep.v1 protocol, as protoc writes them."""
