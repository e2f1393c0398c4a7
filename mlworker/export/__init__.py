"""Models as stations run them: ONNX networks in one file, with the settings that they are used with."""
