"""What a widget shows and what each gesture does, as plain data: no browser, no ipywidgets."""
