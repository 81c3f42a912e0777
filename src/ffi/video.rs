//! Keyframes and the streaming summariser.
