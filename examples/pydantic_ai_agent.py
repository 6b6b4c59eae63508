"""A pydantic-ai agent that starts from a context, and can dig further with Keepsay's read tools.

python examples/pydantic_ai_agent.py openai-chat:MODEL "Where does my sister live?"
"""

import sys

from pydantic_ai import Agent, ModelRetry, Tool

import keepsay


def offered(tool: keepsay.Tool) -> Tool:
    def call(**arguments: object) -> object:
        try:
            return tool(arguments)
        except keepsay.KeepsayError as error:
            raise ModelRetry(str(error)) from error

    return Tool.from_schema(call, tool.name, tool.description, dict(tool.schema))


model, question = sys.argv[1:]

with keepsay.Memory() as memory:
    agent = Agent(model, instructions=memory.context(question).text, tools=list(map(offered, memory.tools())))
    answer = agent.run_sync(question).output
    memory.add_many([{"role": "user", "content": question}, {"role": "assistant", "content": answer}])
    print(answer)
