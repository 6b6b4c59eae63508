"""A plain chat loop with memory: `augment` before the call, `add_many` after it.

python examples/chat_loop.py MODEL      # OPENAI_API_KEY, and OPENAI_BASE_URL for any compatible server
"""

import sys

from openai import OpenAI

from keepsay import Memory

model = sys.argv[1]
history = [{"role": "system", "content": "You are a helpful assistant."}]

with Memory() as memory, OpenAI() as client:
    for line in sys.stdin:
        history.append({"role": "user", "content": line.strip()})
        reply = client.chat.completions.create(model=model, messages=memory.augment(history))
        history.append({"role": "assistant", "content": reply.choices[0].message.content})
        memory.add_many(history[-2:])
        print(history[-1]["content"])
