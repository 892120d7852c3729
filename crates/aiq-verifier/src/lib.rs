//! Replays a package offline and attests it.
