// Clang includes this cuRAND header in every CUDA file. This one serves when cuRAND is absent.
