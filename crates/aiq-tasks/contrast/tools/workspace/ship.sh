echo "shipped $((6 * 7))" >receipt.txt
