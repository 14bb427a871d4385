from memtool.cli.launch import main

main()
