"""The container that both formats share (spec/container.md)."""
