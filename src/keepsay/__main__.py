from keepsay._cli import main

main()
