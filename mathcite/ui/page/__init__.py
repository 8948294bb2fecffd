"""The web page: Gradio tabs around HTML that is written, and escaped, on the server."""
