from readspan.cli.main import main

main()
