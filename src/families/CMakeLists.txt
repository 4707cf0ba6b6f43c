temper_layer(families USES temper_problems)
