from keepsay._adapters.cli import main

main()
