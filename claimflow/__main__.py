from claimflow.cli import main

main()
