# All of the infer capability but its backend.
add_library(provider_infer OBJECT check_args.c check_model.c engine.c frame.c network.c tables.c)
