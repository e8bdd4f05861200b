//! The turn loop, its tools and the conversation.
