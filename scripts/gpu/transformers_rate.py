"""Prints transformers' decode rate in bf16 for a checkpoint's folder, measured as `icot bench` measures its own."""

import json
import statistics
import sys
import time

import torch
from transformers import AutoModelForImageTextToText

device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
model = AutoModelForImageTextToText.from_pretrained(sys.argv[1], dtype=torch.bfloat16).to(device).eval()
seconds = []
with torch.inference_mode():
    output = model(input_ids=torch.full((1, 300), 65, device=device), use_cache=True)
    for _ in range(72):
        started = time.perf_counter()
        output = model(input_ids=torch.full((1, 1), 65, device=device), past_key_values=output.past_key_values)
        output.logits[0, -1].argmax().item()
        seconds.append(time.perf_counter() - started)
print(json.dumps({"device": str(device), "decodeTps": round(1 / statistics.median(seconds), 1)}))
