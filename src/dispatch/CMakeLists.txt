temper_layer(dispatch USES temper_database temper_verify)
