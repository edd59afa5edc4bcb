"""The commands. They parse, call and print; the logic lies on the layers below."""
