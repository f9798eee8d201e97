#include "cli/program.h"

int main(int argc, char** argv) { return rdmawatch::run_program(argc, argv); }
