"""The WebSocket by which apps reach the book, in the protocol of the Mnemosyne OS SDK."""
