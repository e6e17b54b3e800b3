"""Programs that fit the weights of the local engine's two small models to labelled cases."""
