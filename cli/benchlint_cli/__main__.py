from benchlint_cli.main import main

main()
