latune_examples("")
