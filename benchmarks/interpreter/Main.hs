-- | Indirect jumps: compiles a small language to closures, and runs the naive Fibonacci function in it.
module Main (main) where

import System.Environment (getArgs)

data Expression
  = Number Int
  | Argument
  | Operation (Int -> Int -> Int) Expression Expression
  | IfBelow Expression Expression Expression Expression
  | Recurse Expression

compile :: Expression -> Int -> Int
compile body = function
  where
    function :: Int -> Int
    function = closure body
    closure :: Expression -> Int -> Int
    closure (Number value) = const value
    closure Argument = id
    closure (Operation operator left right) = operator <$> closure left <*> closure right
    closure (Recurse argument) = function . closure argument
    closure (IfBelow left right yes no) = choose <$> closure left <*> closure right <*> closure yes <*> closure no
    choose :: Int -> Int -> Int -> Int -> Int
    choose left right yes no = if left < right then yes else no
{-# NOINLINE compile #-}

fibonacci :: Expression
fibonacci = IfBelow Argument (Number 2) Argument (Operation (+) (earlier 1) (earlier 2))
  where
    earlier :: Int -> Expression
    earlier steps = Recurse (Operation (-) Argument (Number steps))

main :: IO ()
main = do
  [index] <- map read <$> getArgs
  print (compile fibonacci index)
