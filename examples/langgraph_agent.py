"""A LangGraph agent with memory, on asyncio. It needs: pip install langgraph langchain-openai

python examples/langgraph_agent.py MODEL "Where does my sister live?"
"""

import asyncio
import sys

from langchain_core.messages import convert_to_openai_messages
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from keepsay import AsyncMemory


async def main(model: str, question: str) -> None:
    async with AsyncMemory() as memory:

        async def reply(state: MessagesState) -> dict:
            messages = await memory.augment(convert_to_openai_messages(state["messages"]))
            return {"messages": [await ChatOpenAI(model=model).ainvoke(messages)]}

        async def remember(state: MessagesState) -> None:
            await memory.add_many(convert_to_openai_messages(state["messages"][-2:]))

        graph = StateGraph(MessagesState).add_sequence([reply, remember]).add_edge(START, "reply").compile()
        state = await graph.ainvoke({"messages": [("user", question)]})
        print(state["messages"][-1].content)


asyncio.run(main(*sys.argv[1:]))
